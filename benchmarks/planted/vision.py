"""Train a ResNet from timm. It knows nothing of the tracker."""

import timm
import torch
from torch.nn import functional

device = "cuda" if torch.cuda.is_available() else "cpu"
batch, size, layout = 128 if device == "cuda" else 2, 224, torch.channels_last
model = timm.create_model("resnet50", pretrained=False).to(device, memory_format=layout)
optimizer = torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9)
images = torch.randn(batch, 3, size, size, device=device).contiguous(memory_format=layout)
labels = torch.randint(1000, (batch,), device=device)
while True:
    optimizer.zero_grad()
    with torch.autocast(device, torch.bfloat16):
        loss = functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
