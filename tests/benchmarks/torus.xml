<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 nodes in a 4 x 4 x 4 torus, on 40 Gbit/s links. No model was developed on this machine. -->
<platform version="4.1">
  <cluster id="torus" prefix="n" suffix="" radical="0-63" speed="10Gf"
           bw="5GBps" lat="0.8us" loopback_bw="20GBps" loopback_lat="0.1us"
           topology="TORUS" topo_parameters="4,4,4"/>
</platform>
