# A Franka arm under franka_ros2. The joints' names, fr3_joint* or panda_joint*, are learned.
/**:
  ros__parameters:
    # Not plain joint_states: that copy re-stamps old values, so a dead driver looks like a still arm.
    joint_topics:
      - franka/joint_states
      - franka_gripper/joint_states  # from franka_ros2 2.0 on
      - fr3_gripper/joint_states  # up to 1.0.2
      - panda_gripper/joint_states
    use_odom: false
