"""Chang's multicellular creatures: cells that grow, join by springs, see and fire."""
