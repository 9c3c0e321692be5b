"""A random agent that makes only legal moves. It needs `gymnasium`."""

import gymnasium

from runner.gym import ENV_ID

with gymnasium.make(ENV_ID) as env:
    observation, info = env.reset(seed=1)
    env.action_space.seed(1)
    total, terminated, truncated = 0.0, False, False
    while not (terminated or truncated):
        action = env.action_space.sample(mask=info["action_mask"])
        observation, reward, terminated, truncated, info = env.step(action)
        total += float(reward)
    print(info["outcome"], round(100 * total, 1), env.get_wrapper_attr("save")("game.json"))
