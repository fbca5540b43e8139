# The build's tools and libraries, for machines where apt is not to be had:
#
#     conda env create -f environment.yml && conda activate cotenant
#
# The CUDA or ROCm toolkit comes from the site, for instance by `module load cuda`.
name: cotenant
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=13
  - cmake>=3.25
  - ninja
  - pkgconf
  - libboost-devel
  - cli11
  - fmt
  - nlohmann_json
  - tomlplusplus
  - re2
  - libcurl
  - prometheus-cpp
  - catch2
  - gnuplot
  - cuda-nvml-dev
