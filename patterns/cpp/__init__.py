"""C, C++, CUDA and Objective-C++ read with expressions over masked text."""
