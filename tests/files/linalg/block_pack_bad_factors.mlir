// RUN-FAIL: tessir-opt --linalg-block-pack-matmul=block-factors=2,0,8
