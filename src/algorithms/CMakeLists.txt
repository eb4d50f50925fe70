cukiln_sources(checks.cpp words.cpp tiles.cpp transform.cpp reduce.cpp look_back.cpp scan.cpp
               row_piece.cpp row_functions.cpp softmax_and_norms.cpp
               gemm/operand.cpp gemm/warp_product.cpp gemm/result.cpp gemm/kernel.cpp
               gemm/choice.cpp gemm/gemm.cpp)
