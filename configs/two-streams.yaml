# Two senders that declare too little. `streamgsp streams configs/two-streams.yaml` checks this.
streams:
  - name: obci_eeg1
    alias: head # its name in topics and URLs
    labels: [Fp1, Fp2, C3, C4, P7, P8, O1, O2]
    unit: uV
    eeg: { notch: 60 } # for this stream only
    repair: { bad: [P7] }

  - name: Qualisys
    host: mocap-pc # another machine's stream is taken only if it is selected
    alias: body
    rate: 100 # it declares none
    graph: { edges: plug_in_gait }
