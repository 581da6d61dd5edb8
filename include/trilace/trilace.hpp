// The whole C++ interface. `trilace.h` is the C one.

#pragma once

#include "trilace/batches.h"
#include "trilace/color.h"
#include "trilace/compare_meshes.h"
#include "trilace/compression_order.h"
#include "trilace/flatten.h"
#include "trilace/inspect_mesh.h"
#include "trilace/meshlets.h"
#include "trilace/order_meshes.h"
#include "trilace/overdraw.h"
#include "trilace/simplify.h"
#include "trilace/simplify_scene.h"
#include "trilace/strips.h"
#include "trilace/thread_pool.h"
#include "trilace/triangle_order.h"
#include "trilace/vertex_buffers.h"
#include "trilace/vertex_cache.h"
#include "trilace/vertex_order.h"

// An installation has these headers only if it was built with their modules.
#if __has_include("trilace/pack.h")
#include "trilace/dynamic_world.h"
#include "trilace/lace.h"
#include "trilace/pack.h"
#endif

#if __has_include("trilace/mesh_file.h")
#include "trilace/files.h"
#include "trilace/gallery.h"
#include "trilace/lace_file.h"
#include "trilace/mesh_file.h"
#include "trilace/number_rows.h"
#include "trilace/pipeline.h"
#include "trilace/ps1_files.h"
#include "trilace/ps1_looks.h"
#include "trilace/ps1_reading.h"
#include "trilace/ps1_writing.h"
#include "trilace/render.h"
#include "trilace/scan.h"
#include "trilace/verbs.h"
#include "trilace/view.h"
#endif
