"""Components shared by the Sugeno learners: ANFIS, TSK, interval TSK and consequent refits."""
