# The last step between Nav2 and the base. Have Nav2 publish on cmd_vel_unguarded: in its parameter
# file, that is the collision monitor's cmd_vel_out_topic.
/**:
  ros__parameters:
    cmd_vel_in: cmd_vel_unguarded
    cmd_vel_out: cmd_vel
    # Or Nav2 would find the robot stuck, and begin its recoveries.
    cancel_actions: [navigate_to_pose, navigate_through_poses, follow_waypoints]
