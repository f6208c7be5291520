# conda env create -f environment.yml, then: conda activate riskclust
name: riskclust
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - nodejs>=26  # for `riskclust publish`
  - pip
  - pip:  # riskclust itself, and what pyproject.toml lists, in the versions that run.py installs
      - --constraint constraints.txt
      - --prefer-binary
      - --editable .[dev]
