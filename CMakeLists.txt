cmake_minimum_required(VERSION 3.20)
project(Lockstep VERSION 0.1.0 LANGUAGES C CXX)
