# A real cell. Give its cell file with: --set-file 'cell.files.cell\.yaml=cell.yaml'
cell:
  kind: real
  cameraAddresses: [192.0.2.31]
expose:
  host: 192.0.2.10
  from: [192.0.2.0/24]
