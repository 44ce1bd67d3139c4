import os

from spack.package import CMakePackage, depends_on, variant, version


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
    depends_on("cminpack+shared")
    depends_on("curl@7.66:")
    depends_on("libinih")
    depends_on("netlib-lapack")
    depends_on("sqlite")
    depends_on("libmicrohttpd@0.9.71:", when="+dashboard")

    def cmake_args(self):
        return [self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc), self.define("BUILD_TESTING", False)]
