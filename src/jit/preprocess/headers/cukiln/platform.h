// What names the host's compiler, system and processor. The toolkit's headers never see these,
// since they would take NVRTC for another compiler.

#define __NVCC__ 1
#define __GNUC__ 12
#define __GNUG__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __GLIBC__ 2
#define _GNU_SOURCE 1
#define __ELF__ 1
#define __linux 1
#define __linux__ 1
#define __gnu_linux__ 1
#define __unix 1
#define __unix__ 1
