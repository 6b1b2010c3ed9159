"""The 3D window, films and web pages. They draw any world's shapes, and know no world."""
