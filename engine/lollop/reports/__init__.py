"""Reports: a run or an experiment as figures and tables, in one web page."""
