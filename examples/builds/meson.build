project('squares', 'c')

executable('squares', 'squares.c',
           dependencies: dependency('lockstep'))
