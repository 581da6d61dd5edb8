import concurrent.futures
import gc
import os
import signal
import threading
import time
import unittest

import numpy as np
import trilace
import trimesh
from support import terrain


def distances_by_brute_force(corners, origins, directions):
    """To each triangle, by solving origin + t direction = a + u (b - a) + v (c - a)."""
    a, b, c = np.moveaxis(corners, 1, 0)
    matrices = np.stack(np.broadcast_arrays(-directions[:, None], b - a, c - a), axis=-1)
    solved = np.linalg.solve(matrices, (origins[:, None] - a)[..., None])
    t, u, v = np.moveaxis(solved[..., 0], -1, 0)
    return np.where((t >= 0) & (u >= 0) & (v >= 0) & (u + v <= 1), t, np.inf)


class Queries(unittest.TestCase):
    def setUp(self):
        self.packed = trilace.pack(trimesh.creation.torus(2, 0.7, 12, 8))
        self.lace = trilace.open(self.packed)
        mesh = self.lace.unpack()
        self.corners = mesh.positions[mesh.triangles]
        self.origins, self.directions = np.random.default_rng(1).normal(size=(2, 300, 3))

    def test_rays_agree_with_brute_force(self):
        expected = distances_by_brute_force(self.corners, self.origins, self.directions)
        nearest = expected.min(axis=1)
        hit = np.isfinite(nearest)
        self.assertTrue(50 < hit.sum() < 250)
        hits = self.lace.first_hit(self.origins, self.directions)
        np.testing.assert_allclose(hits.t, nearest)
        np.testing.assert_array_equal(hits.triangle, np.where(hit, expected.argmin(axis=1), -1))
        blended = np.einsum("nk,nkx->nx", hits.barycentrics, self.corners[hits.triangle])
        np.testing.assert_allclose(hits.point, blended, atol=1e-9)
        self.assertTrue(np.isnan(hits.point[~hit]).all())
        near = self.lace.any_hit(self.origins, self.directions, t_max=1)
        np.testing.assert_array_equal(near, nearest <= 1)
        every = self.lace.all_hits(self.origins, self.directions)
        np.testing.assert_array_equal(every.counts, np.isfinite(expected).sum(axis=1))
        np.testing.assert_allclose(every.t, expected[every.ray, every.triangle])

    def test_nearest_points_agree_with_trimesh(self):
        soup = trimesh.Trimesh(**trimesh.triangles.to_kwargs(self.corners))
        _, distances, _ = trimesh.proximity.closest_point_naive(soup, self.origins)
        found = self.lace.nearest(self.origins, max_distance=0.5)
        np.testing.assert_allclose(found.distance, np.where(distances <= 0.5, distances, np.inf))

    def test_answers_have_the_shape_of_the_queries(self):
        flat = self.lace.first_hit(self.origins, [0, 0, 1])
        image = self.lace.first_hit(self.origins.reshape(15, 20, 3), [0, 0, 1])
        np.testing.assert_array_equal(image.normal, flat.normal.reshape(15, 20, 3))
        self.assertEqual(self.lace.first_hit(self.origins[0], [0, 0, 1]).t.shape, ())

    def test_bytes_are_kept_and_checked(self):
        expected = self.lace.first_hit(self.origins, self.directions).t
        data = bytearray(bytes(self.packed))
        laces = [trilace.open(data), trilace.open(bytes(data), memory=1 << 20)]
        data[len(data) // 2] ^= 1
        gc.collect()
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            for t in pool.map(lambda x: x.first_hit(self.origins, self.directions).t, laces * 4):
                np.testing.assert_array_equal(t, expected)
        with self.assertRaises(trilace.BadInputError):
            trilace.open(data).first_hit(self.origins, self.directions)


class Interruption(unittest.TestCase):
    def assert_interrupted(self, work):
        """The signal comes from a Python thread, which could not run if the GIL were held."""
        start = time.process_time()

        def interrupt():
            while time.process_time() < start + 0.2:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        thread = threading.Thread(target=interrupt)
        with self.assertRaises(KeyboardInterrupt):
            thread.start()
            work()
        thread.join()
        # Each job takes over a minute of processor time if it is left to finish.
        self.assertLess(time.process_time() - start, 15)

    def test_ordering_stops(self):
        mesh = trilace.Mesh(*terrain(1200))
        self.assert_interrupted(lambda: trilace.order_triangles(mesh.triangles, effort="best"))

    def test_queries_stop(self):
        # From a sphere's centre every triangle is as near as any other.
        lace = trilace.open(trimesh.creation.icosphere(4))
        self.assert_interrupted(lambda: lace.nearest(np.zeros((500_000, 3))))
        self.assertAlmostEqual(lace.nearest([2, 0, 0]).distance, 1)
