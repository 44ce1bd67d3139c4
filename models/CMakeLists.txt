add_part(network ct_algorithms PkgConfig::LAPACKE)
add_part(regression ct_network)
target_compile_options(ct_regression PRIVATE -fopenmp-simd -fno-math-errno -O3)
add_part(replay ct_regression)
