"""For each robot: train a controller, then search for designs and keep the offline ones."""

from kedro.pipeline import Node, Pipeline

from l2hd.tasks.robots.gaits import GAITS, Gait
from l2hd.tasks.robots.offline import OfflineSet
from l2hd.tasks.robots.policy import Policy
from l2hd.tasks.robots.search import Search, search_designs
from l2hd.tasks.robots.training import Training, train_controller


def create_pipeline() -> Pipeline:
    return Pipeline([_robot_pipeline(gait) for gait in GAITS.values()])


def _robot_pipeline(gait: Gait) -> Pipeline:
    def train(settings: Training) -> Policy:
        return train_controller(gait, settings)

    def search(policy: Policy, settings: Search) -> OfflineSet:
        return OfflineSet.split(policy, *search_designs(gait.robot, policy, settings))

    name = gait.robot.name
    controller, offline = f"{name}_controller", f"{name}_offline_set"
    return Pipeline(
        [
            Node(train, f"params:{name}_training", controller, name=f"train_{name}"),
            Node(search, [controller, "params:design_search"], offline, name=f"search_{name}"),
        ],
        tags=name,
    )
