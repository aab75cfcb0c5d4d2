"""`probe why`: from a result that changed to the code that may have changed it.

bisection     finds the neighbouring releases at which the result changes
traces        runs the program on each of the two, noting calls and lines
divergence    pairs the calls of the two traces, and finds the first whose result differs
changed_*     list what was used and is written differently in the two releases
ranking       orders those suspects by how near they are to that call
experiments   lends one release a suspect's code from the other (grafts), and runs the program
explanation   takes those steps for one change
"""
