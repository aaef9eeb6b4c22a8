// RUN-FAIL: tessir-opt '--linalg-morph-ops=named-to-generic generic-to-named'
