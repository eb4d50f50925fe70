cukiln_sources(keywords.cpp instruction.cpp module.cpp source.cpp locations.cpp
               print.cpp print_instruction.cpp
               notation.cpp table.cpp match.cpp match_call.cpp verify.cpp)
cukiln_sources(lexer.cpp constant.cpp declaration.cpp interface.cpp rewrite.cpp names.cpp
               parse.cpp parse_variable.cpp parse_body.cpp parse_instruction.cpp)
