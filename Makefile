proto:
	PATH=$(CURDIR)/.venv/bin:$$PATH python -m grpc_tools.protoc -Iproto --python_out=libs --mypy_out=quiet:libs --grpc_python_out=libs --mypy_grpc_out=quiet:libs proto/kitter/v1/*.proto
.PHONY: proto
