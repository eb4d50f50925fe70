// When the text of the device's printf reaches standard output.
#pragma once

namespace cukiln::cpu {

enum class Printing {
  at_once,
  at_waits,  ///< As on a GPU, where it follows what the host prints before it synchronises.
  never
};

/// First writes what has been held for long.
void set_printing(Printing when);

/// Writes the text that is held. For when the host has waited for work, or is called back.
void flush_printed();

}  // namespace cukiln::cpu
