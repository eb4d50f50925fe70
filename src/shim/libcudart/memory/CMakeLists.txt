cudart_sources()
