<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 256 nodes, n0 to n255, under 16 leaf and 8 spine switches, on 100 Gbit/s links. -->
<platform version="4.1">
  <cluster id="fat-tree" prefix="n" suffix="" radical="0-255" speed="10Gf"
           bw="12.5GBps" lat="0.5us" loopback_bw="20GBps" loopback_lat="0.1us"
           topology="FAT_TREE" topo_parameters="2;16,16;1,8;1,1"/>
</platform>
