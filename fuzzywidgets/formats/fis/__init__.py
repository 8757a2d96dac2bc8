"""The .fis format of MATLAB, with the Octave and fuzzylite extensions."""
