import shutil

import pytest

from jointedi_core.errors import JointEDIError
from jointedi_core.models.manifest import Manifest
from jointedi_core.models.registry import Registry


@pytest.fixture
def registry(tmp_path):
    return Registry(tmp_path / "state")


@pytest.fixture
def versions(registry, tmp_path):
    def add(weights):
        (folder := tmp_path / weights).mkdir()
        (folder / "model.onnx").write_text(weights)
        Manifest(architecture="compact", parent="none", window=8).write(folder)
        return registry.add(folder)

    return add("one"), add("two")


def test_rollbacks_undo_promotions_down_to_the_bundled_model(registry, versions):
    for version in (*versions, versions[1]):
        registry.promote(version)
    assert [registry.in_service(), registry.roll_back(), registry.roll_back()] == [*versions[::-1], "bundled"]
    with pytest.raises(JointEDIError, match="No promotion to undo"):
        registry.roll_back()
    assert registry.was_rolled_back()
    registry.promote("bundled")
    assert not registry.was_rolled_back()


def test_a_rollback_passes_over_a_deleted_version(registry, versions):
    for version in versions:
        registry.promote(version)
    shutil.rmtree(registry.folder_of(versions[0]))
    assert registry.roll_back() == "bundled"


def test_a_promotion_does_not_override_one_made_meanwhile(registry, versions):
    registry.promote(versions[0])
    with pytest.raises(JointEDIError, match="meanwhile"):
        registry.promote(versions[1], replacing="bundled")
    assert registry.in_service() == versions[0]


@pytest.mark.parametrize("name", ["compact-000000000000", "../one", "reports"])
def test_only_a_version_can_be_promoted(registry, versions, name):
    with pytest.raises(JointEDIError, match="has no model"):
        registry.promote(name)


def test_format_1_is_read_and_a_later_one_refused(registry, versions):
    (file := registry.folder / "service.json").write_text(f'{{"format_version": 1, "promoted": ["{versions[0]}"]}}')
    assert registry.in_service() == versions[0]
    file.write_text('{"format_version": 2}')
    with pytest.raises(JointEDIError, match="later release"):
        registry.in_service()
