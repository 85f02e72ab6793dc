<!-- Derived from ROBEL (Apache 2.0, copyright 2019 The ROBEL Authors); see dkitty.xml. -->
<body pos="{mount_x} {mount_y} {mount_z}" euler="{mount_angle_x} {mount_angle_y} {mount_angle_z}">
  <joint name="{leg}_hip" axis="0 1 0" range="{hip_limits}"/>
  <geom pos="0 -0.02 0.026" size="0.0015 0.013 0.029" euler="0 0 1.57" mass="0.005"/>
  <geom pos="0 0.02 0.026" size="0.0015 0.013 0.029" euler="0 0 1.57" mass="0.005"/>
  <geom pos="0 0 0.051" size="0.019 0.016 0.004" euler="0 0 1.57" mass="0.008"/>
  <geom pos="0 0 0.061" size="0.019 0.013 0.006" mass="0.005"/>
  <geom pos="0 0 0.084" size="0.018 0.015 0.024" mass="0.095"/>
  <body pos="0 0 {thigh_offset}">
    <joint name="{leg}_thigh" axis="1 0 0" range="{thigh_limits}"/>
    <geom pos="0 0 0.051" size="0.019 0.016 0.004" mass="0.008"/>
    <geom pos="-0.02 0 0.026" size="0.0015 0.013 0.029" mass="0.005"/>
    <geom pos="0.02 0 0.026" size="0.0015 0.013 0.029" mass="0.005"/>
    <geom pos="0 0 0.084" size="0.018 0.015 0.023" mass="0.095"/>
    <geom pos="0 0 0.06" size="0.019 0.013 0.006" mass="0.005"/>
    <body pos="0 0 {ankle_offset}">
      <joint name="{leg}_ankle" axis="1 0 0" range="{ankle_limits}"/>
      <geom pos="0.02 0 0.026" size="0.0015 0.013 0.029" mass="0.005"/>
      <geom pos="-0.02 0 0.026" size="0.0015 0.013 0.029" mass="0.005"/>
      <geom pos="0 0 0.052" size="0.019 0.016 0.004" mass="0.008"/>
      <geom pos="0 0 0.058" size="0.025 0.014 0.003" mass="0.002"/>
      <!-- The foot collides as a capsule and weighs as the cylinder that MuJoCo 2.1.0 made of it. -->
      <geom type="capsule" pos="0 0 0.082" size="0.0103 0.0187" mass="0"/>
      <geom type="cylinder" pos="0 0 0.082" size="0.0103 0.02385" mass="0.02" contype="0" conaffinity="0"/>
    </body>
  </body>
</body>
