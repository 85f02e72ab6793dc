"""The simulators against traces of the originals."""

from itertools import islice

import mujoco
import numpy as np
import pytest
from scipy.stats import spearmanr

from l2hd.tasks.robots.scoring import score_designs


def one_step(episode, qpos, qvel, action, torso_x=0.0):
    mujoco.mj_resetData(episode.model, episode.data)
    episode.data.qpos[:], episode.data.qvel[:], episode.data.xpos[1, 0] = qpos, qvel, torso_x
    reward, done = episode.step(action)
    return episode.observe(), reward, done


def one_step_errors(trace, rows):
    """Of the observation and of the reward, for each recorded step."""
    robot, errors = trace.robot, []
    for row in rows:
        episode = robot.reset(robot.clip(trace.design[row]))
        for t, action in enumerate(trace.action[row, : int(trace.n_steps[row])]):
            x = trace.torso_x[row, t] if robot.name == "ant" else 0.0
            seen, reward, done = one_step(
                episode, trace.qpos[row, t], trace.qvel[row, t], action, x
            )
            assert done == trace.done[row, t]
            expected = trace.obs[row, t + 1, : robot.state_size]
            errors.append((np.abs(seen - expected).max(), abs(reward - trace.reward[row, t])))
    return np.array(errors).T


def test_bounds_and_default(trace):
    assert np.array_equal(trace.robot.lower, trace.design_lower)
    assert np.array_equal(trace.robot.upper, trace.design_upper)
    assert np.array_equal(trace.robot.default, trace.design_default)


@pytest.mark.parametrize(
    "field",
    ["body_mass", "body_inertia", "body_pos", "body_quat", "jnt_range", "actuator_ctrlrange"],
)
def test_compiled_model(trace, field):
    tolerance = 1e-9 if (trace.robot.name, field) == ("dkitty", "body_inertia") else 1e-12
    for design, expected in zip(trace.design, getattr(trace, field), strict=True):
        model = trace.robot.reset(trace.robot.clip(design)).model
        np.testing.assert_allclose(getattr(model, field), expected, rtol=0, atol=tolerance)


def observations(trace, row, steps):
    seen = []

    def watched(observation):
        seen.append(observation.copy())
        return trace.policy(observation)

    list(islice(trace.robot.play(trace.design[row], watched), steps))
    return np.array(seen)


def test_observation_after_reset(trace):
    for row, expected in enumerate(trace.obs[:, :1]):
        np.testing.assert_allclose(observations(trace, row, 1), expected, rtol=0, atol=1e-12)


def test_policy(trace):
    actions = [trace.policy(observation) for observation in trace.obs[0, :-1]]
    np.testing.assert_allclose(actions, trace.action[0], rtol=0, atol=1e-12)


def test_ant_single_steps(traces):
    assert one_step_errors(traces["ant"], range(5)).max() < 1e-5


def test_ant_closed_loop(traces):
    for row, expected in enumerate(traces["ant"].obs[:, :21]):
        seen = observations(traces["ant"], row, 21)
        np.testing.assert_allclose(seen, expected, rtol=0, atol=1e-6)


def test_ant_scores(traces):
    trace = traces["ant"]
    scores = score_designs(trace.robot, trace.policy, trace.bulk_design)
    assert np.corrcoef(scores, trace.bulk_return)[0, 1] > 0.93


def test_dkitty_single_steps(traces):
    trace = traces["dkitty"]
    observation, reward = one_step_errors(trace, np.flatnonzero(trace.design_kind <= 2))
    assert np.all(np.percentile(observation, [50, 95, 100]) < [1e-8, 1e-6, 0.5])
    assert reward.max() < 0.02
    _, reward = one_step_errors(trace, np.flatnonzero(trace.design_kind > 2))
    assert reward.max() < 0.3


def test_dkitty_bonuses_and_falls(traces):
    trace = traces["dkitty"]
    episode = trace.robot.reset(trace.robot.clip(trace.design[0]))
    probes = zip(trace.probe_qpos, trace.probe_qvel, trace.probe_action, strict=True)
    seen, rewards, done = zip(*(one_step(episode, *probe) for probe in probes), strict=True)
    np.testing.assert_allclose(seen, trace.probe_obs[:, :52], rtol=0, atol=0.05)
    np.testing.assert_allclose(rewards, trace.probe_reward, rtol=0, atol=0.01)
    assert np.array_equal(done, trace.probe_done)


def test_dkitty_scores_and_lengths(traces):
    trace = traces["dkitty"]
    scores = score_designs(trace.robot, trace.policy, trace.bulk_design)
    assert spearmanr(scores, trace.bulk_return).statistic > 0.97
    assert np.median(np.abs(scores - trace.bulk_return)) < 0.05
    lengths = [len(list(trace.robot.play(design, trace.policy))) for design in trace.bulk_design]
    assert np.mean(lengths == trace.bulk_n_steps) >= 185 / 200
