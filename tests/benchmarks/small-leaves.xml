<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 96 nodes under 8 leaf and 6 spine switches, on 56 Gbit/s links. No model was developed on this machine. -->
<platform version="4.1">
  <cluster id="small-leaves" prefix="n" suffix="" radical="0-95" speed="10Gf"
           bw="7GBps" lat="0.9us" loopback_bw="15GBps" loopback_lat="0.2us"
           topology="FAT_TREE" topo_parameters="2;12,8;1,6;1,1"/>
</platform>
