<body pos="{mount_x} {mount_y} {mount_z}" euler="{mount_angle_x} {mount_angle_y} {mount_angle_z}">
  {first}
  <body pos="{first_size} {first_size} 0">
    <joint name="{leg}_hip" axis="-1 1 0" range="{hip_limits}"/>
    <joint name="{leg}_thigh" axis="0 0 1" range="{thigh_limits}"/>
    {second}
    <body pos="{second_size} {second_size} 0">
      <joint name="{leg}_ankle" axis="-1 1 0" range="{ankle_limits}"/>
      {third}
    </body>
  </body>
</body>
