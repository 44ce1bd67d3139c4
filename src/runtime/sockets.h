/* The levels inside a node, as hwloc tells them. A build without hwloc finds none. */
#ifndef CT_SOCKETS_H
#define CT_SOCKETS_H

#include "src/runtime/topology.h"

ct_seat_finder ct_find_socket_and_cache;

#endif
