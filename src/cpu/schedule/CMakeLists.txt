cukiln_sources(context.cpp task.cpp workers.cpp)
