"""Joins monitors' reports into go, slow or stop. Importing this needs no ROS."""
