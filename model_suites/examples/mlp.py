import torch

import perftrial

trial = perftrial.start()
width = trial.params.get("width", 256)
model = torch.nn.Linear(width, width).to(trial.device)
inputs = torch.randn(64, width, device=trial.device)
trial.measure(lambda: model(inputs).sum().backward(), batch_size=64)
