"""Running the local models. Only their first start needs torch; after it they are 8-bit ONNX."""
