# A Franka arm under ros2_control, with the trajectory controller of franka_ros2's MoveIt configuration.
# A stop cancels its goal, and the controller holds the arm where it is.
/**:
  ros__parameters:
    cancel_actions: [fr3_arm_controller/follow_joint_trajectory]
