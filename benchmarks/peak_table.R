# MALDIquant's usual route from a folder of raw spectra to a peak table.
# Prints the CPU seconds, without R's start-up, and the table's rows and columns.
suppressMessages({
  library(MALDIquant)
  library(MALDIquantForeign)
})
start <- proc.time()
spectra <- importBrukerFlex(commandArgs(trailingOnly = TRUE)[1], verbose = FALSE)
spectra <- transformIntensity(trim(spectra), method = "sqrt")
spectra <- smoothIntensity(spectra, method = "SavitzkyGolay", halfWindowSize = 10)
spectra <- removeBaseline(spectra, method = "SNIP", iterations = 100)
spectra <- calibrateIntensity(spectra, method = "TIC")
spectra <- alignSpectra(spectra, halfWindowSize = 20, SNR = 2, tolerance = 0.002, allowNoMatches = TRUE)
peaks <- detectPeaks(spectra, method = "MAD", halfWindowSize = 20, SNR = 2)
peaks <- filterPeaks(binPeaks(peaks, tolerance = 0.002), minFrequency = 0.25)
table <- intensityMatrix(peaks, spectra)
spent <- proc.time() - start
cat(spent[["user.self"]] + spent[["sys.self"]], dim(table), "\n")
