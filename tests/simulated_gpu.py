"""A second device for machines that have none.

Tensors on PyTorch's `meta` device are given values, which are kept and computed on the CPU.
As on a GPU, they cannot be mixed with CPU tensors or read by NumPy. Each copy between the two
devices, and each operation that would make the CPU wait for a GPU, is logged.
"""

import contextlib
import warnings

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

DEVICE = torch.device("meta")
_COPIES = {"copy_", "_to_copy", "to"}
_WAITS = {"_local_scalar_dense", "item", "is_nonzero", "nonzero", "equal", "masked_select"}


class _Values(TorchDispatchMode):
    def __init__(self, log):
        super().__init__()
        self.log = log
        self.twins = {}  # from the address of a storage on either device to both

    def twin(self, tensor, device):
        """The same view of the other device's storage."""
        storage = tensor.untyped_storage()
        if storage._cdata not in self.twins:
            other = torch.UntypedStorage(storage.nbytes(), device=device)
            self.twins[storage._cdata], self.twins[other._cdata] = other, storage
        view = self.twins[storage._cdata], tensor.storage_offset(), tensor.shape, tensor.stride()
        return torch.empty(0, dtype=tensor.dtype, device=device).set_(*view)

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        name, inputs = operation.overloadpacket.__name__, (args, kwargs or {})
        tensors = [leaf for leaf in tree_leaves(inputs) if isinstance(leaf, torch.Tensor)]
        named = [leaf for leaf in tree_leaves(inputs) if isinstance(leaf, torch.device)]
        reads = any(tensor.is_meta for tensor in tensors)
        if not reads and DEVICE not in named:
            return operation(*args, **inputs[1])
        # Inference mode hands over whole what would otherwise arrive in parts.
        if operation._can_decompose():
            with self:
                return operation.decompose(*args, **inputs[1])
        if operation.is_view:
            return operation(*args, **inputs[1])
        if name not in _COPIES and reads and any(t.is_cpu and t.dim() for t in tensors):
            raise RuntimeError(f"{operation} got tensors on two devices.")
        writes = named[0] == DEVICE if named else args[0].is_meta if name == "copy_" else True
        if name in _WAITS or (reads and not writes):
            self.log.append("wait")
        elif name in _COPIES and any(tensor.is_cpu for tensor in tensors):
            self.log.append("send")

        originals = {}

        def to_cpu(leaf):
            if isinstance(leaf, torch.Tensor) and leaf.is_meta:
                originals[id(twin := self.twin(leaf, "cpu"))] = leaf
                return twin
            return torch.device("cpu") if isinstance(leaf, torch.device) else leaf

        def to_device(tensor):
            return originals[id(tensor)] if id(tensor) in originals else self.twin(tensor, DEVICE)

        args, kwargs = tree_map(to_cpu, inputs)
        outputs = operation(*args, **kwargs)
        return tree_map_only(torch.Tensor, to_device, outputs) if writes else outputs


class _Literals(TorchFunctionMode):
    """For the meta device, PyTorch drops a new tensor's data before any dispatch."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is torch.Tensor.new_tensor and args[0].is_meta:
            return torch.tensor(args[1], **{"dtype": args[0].dtype} | kwargs).to(DEVICE)
        if function is torch.tensor and str(kwargs.get("device")) == "meta":
            return function(*args, **kwargs | {"device": "cpu"}).to(DEVICE)
        return function(*args, **kwargs)


@contextlib.contextmanager
def simulate():
    """Yields the log: a list of "send" and "wait"."""
    log = []
    with warnings.catch_warnings(), _Values(log), _Literals():
        warnings.filterwarnings("ignore", ".*to a meta parameter")
        yield log
