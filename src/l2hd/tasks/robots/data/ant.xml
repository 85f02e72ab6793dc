<mujoco model="ant">
  <compiler angle="degree" discardvisual="true"/>
  <option timestep="0.01"/>
  <default>
    <joint armature="1" damping="1"/>
    <!-- MuJoCo 2.1.0 took the larger margin of a pair (0.01); today's adds the two. -->
    <geom conaffinity="0" density="5" friction="1 0.5 0.5" margin="0.005"/>
    <motor ctrlrange="-1 1" gear="150"/>
    <!-- MuJoCo 2.1.0 weighed a capsule as a cylinder one radius longer than its axis.
         So each segment is a massless capsule that collides and a cylinder that only weighs. -->
    <default class="shape"><geom type="capsule" mass="0" size="0.08"/></default>
    <default class="weight"><geom type="cylinder" contype="0" zaxis="1 1 0"/></default>
  </default>
  <worldbody>
    <geom type="plane" size="40 40 40" conaffinity="1"/>
    <body name="torso" pos="0 0 1.25">
      <freejoint/>
      <geom type="sphere" size="0.25"/>
      {legs}
    </body>
  </worldbody>
  <actuator>{actuators}</actuator>
</mujoco>
