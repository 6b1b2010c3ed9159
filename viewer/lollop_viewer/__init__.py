"""The 3D window and film export belong here. They draw frames and know no world."""
