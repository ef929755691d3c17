"""Cinder's own fake driver reports "infinite" capacity. This one has a size, as a real back end does."""

from cinder.tests.fake_driver import FakeLoggingVolumeDriver

GIGABYTES = 100


class FiniteFakeDriver(FakeLoggingVolumeDriver):
    def _update_volume_stats(self):
        super()._update_volume_stats()
        self._stats['pools'][0].update(
            total_capacity_gb=GIGABYTES, free_capacity_gb=GIGABYTES, reserved_percentage=0)
