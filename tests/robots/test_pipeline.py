from l2hd.project.launch import run_pipeline
from l2hd.tasks.robots.offline import OfflineSet
from l2hd.tasks.robots.scoring import score_designs


def test_the_pipeline_writes_files_that_the_tasks_can_read(traces, cache, tmp_path):
    params = {f"{name}_training": {"iterations": 1, "directions": 1} for name in traces}
    params["design_search"] = {"rows": 10}
    outcome = run_pipeline("robot_data", params, folder=tmp_path, quiet=True)
    for name, trace in traces.items():
        made = OfflineSet.load(outcome.files[f"{name}_offline_set"])
        assert made.designs.shape == (7, len(trace.robot.default))
        assert (score_designs(trace.robot, made.policy, made.designs) == made.scores).all()
