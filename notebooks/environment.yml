name: spark-lance
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pyspark=4.1.2
  - pandas=2 # PySpark 4.1 does not support pandas 3.
  - jupyterlab=4
  - matplotlib-base=3
  - scikit-learn=1
  # The client of Spark Connect.
  - grpcio-status
  - zstandard
  # For .ci/run.
  - black=26
  - flake8=7
  - nbqa=1
  - pytest
