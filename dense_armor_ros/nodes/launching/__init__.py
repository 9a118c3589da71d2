"""What the launch files start. Only `description` needs ROS."""
