trilace_add_tests(ps1 damage_test.cpp geometry_test.cpp motion_test.cpp trigonometry_test.cpp)
