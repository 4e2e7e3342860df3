subdir('desktop')
subdir('helper')
