from pathlib import Path

from jointedi_bench.cluster import JOINTEDI
from jointedi_bench.drills.checks import Checks, run_checks
from jointedi_bench.drills.deploy_check.definitions import (
    check_compose,
    check_kubernetes,
    compose_services,
    install_images,
)
from jointedi_bench.drills.deploy_check.names import unknown_names
from jointedi_bench.drills.deploy_check.programs import output_of
from jointedi_bench.drills.deploy_check.rehearsal import Rehearsal


def checks(folder: Path) -> Checks:
    deploy = Path("deploy").resolve()
    # The command line lies above this package, so it is asked and not imported.
    settings = output_of(JOINTEDI[0], "-c", "from jointedi.cli.catalogue import all_keys; print(*all_keys())")
    unknown = unknown_names(deploy, settings.split())
    yield not unknown, f"deploy/ names {', '.join(unknown) or 'no metric or setting'} that the code lacks"
    yield from check_compose(services := compose_services(deploy))
    yield from check_kubernetes(deploy)
    output_of("promtool", "check", "config", "prometheus.yaml", cwd=deploy / "prometheus")
    output_of("promtool", "test", "rules", "alerts-test.yaml", cwd=deploy / "prometheus")
    yield True, "promtool accepts the configuration, and the alerts pass their tests"
    images = install_images(deploy, folder)
    yield images.keys() == {"cpu", "cuda"}, "each image's install step works in a clean environment"
    with Rehearsal(services, images, deploy, folder) as rehearsal:
        yield from rehearsal.run()


if __name__ == "__main__":
    run_checks("deploy", checks)
