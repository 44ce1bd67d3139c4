<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 256 nodes, n0 to n255: 4 groups of 4 chassis of 4 routers of 4 nodes, on 200 Gbit/s links. -->
<platform version="4.1">
  <cluster id="dragonfly" prefix="n" suffix="" radical="0-255" speed="10Gf"
           bw="25GBps" lat="0.3us" loopback_bw="40GBps" loopback_lat="0.1us"
           topology="DRAGONFLY" topo_parameters="4,4;4,2;4,2;4"/>
</platform>
