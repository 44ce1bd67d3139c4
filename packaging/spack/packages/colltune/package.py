import os

# flake8: noqa: F403, F405
# From Spack 1.0 on, CMakePackage is not in this module; Spack supplies it to a repository of this layout.
from spack.package import *


class Colltune(CMakePackage):
    """Finds the fastest MPI collective algorithms for a cluster, and proves it."""

    # The checkout that holds this recipe. Spack builds one colltune for each MPI that is asked for.
    git = "file://" + os.path.abspath(os.path.join(os.path.dirname(__file__), *[os.pardir] * 4))

    version("main", branch="main")

    variant("dashboard", default=True, description="Build colltune serve")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi", type=("build", "link", "run"))
    depends_on("cjson")
    depends_on("curl@7.66:")
    depends_on("hwloc@2.1:")
    depends_on("libinih")
    depends_on("netlib-lapack")
    depends_on("sqlite")
    depends_on("libmicrohttpd@0.9.71: +https", when="+dashboard")

    def cmake_args(self):
        return [self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc), self.define("BUILD_TESTING", False)]
