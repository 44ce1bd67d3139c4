add_part(network ct_algorithms PkgConfig::LAPACKE)
add_part(regression ct_network PkgConfig::CMINPACK)
add_part(replay ct_regression)
