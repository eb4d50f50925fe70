# What the command and the libraries share. Whoever links it brings the support layer.
add_library(cukiln_session STATIC journal.cpp reports.cpp settings.cpp)
target_include_directories(cukiln_session PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cukiln_session PRIVATE cukiln_internal ${CMAKE_DL_LIBS})
set_target_properties(cukiln_session PROPERTIES POSITION_INDEPENDENT_CODE ON)
